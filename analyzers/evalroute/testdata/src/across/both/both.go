// Package both joins a reader with a writer that gives it nothing of the subject's.
package both

import (
	_ "across/reader"
	_ "across/writer"
)
