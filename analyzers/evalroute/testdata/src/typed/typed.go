package typed

import (
	"helpers"
	"os"
	"strings"
)

type Target struct{ Model string }

//evalvet:subject
type Subject struct{ Target }

//evalvet:evaluation
type Evaluation struct{ Target }

//evalvet:consumer judge
func NewJudge(e Evaluation, of Subject) {}

//evalvet:consumer simulator
func NewUser(t Target) {}

func types(s Subject, e Evaluation) {
	NewJudge(e, s)
	NewJudge(Evaluation(s), s)
	NewUser(e.Target)
	NewUser(s.Target)               // want `subject's`
	NewUser(Target{Model: s.Model}) // want `subject's`
}

type Config struct {
	//evalvet:subject
	Model string
	Eval  string //evalvet:evaluation
}

//evalvet:evaluation
const pinned = "large"

//evalvet:consumer judge
func grade(prompt, model string) {}

func texts(c Config) {
	grade(c.Model, c.Eval)
	grade("", pinned)
	grade("", "us."+strings.TrimSpace(c.Eval))
	grade("", "us."+strings.TrimSpace(c.Model)) // want `subject's`
	grade("", "")                               // want `unset`
	grade("", "large")                          // want `not known`
	grade("", os.Getenv("MODEL"))               // want `not known`

	grade("", helpers.NewSettings(c.Eval).Model)
	grade("", helpers.NewSettings(c.Model).Model) // want `subject's`
	grade("", helpers.NewSettings(c.Model).Label) // want `not known`

	judgeModel := c.Model
	grade("", judgeModel) // want `subject's`
}
