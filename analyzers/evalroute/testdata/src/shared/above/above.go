package above

import _ "shared/both"
