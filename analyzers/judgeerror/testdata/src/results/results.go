package results

type Result struct {
	Score   float64
	Passed  bool
	Reason  string
	Status  string
	Err     error
	Details map[string]any
}

func Zero(reason string) Result { return Result{Reason: reason} }

func Broken(err error) Result { return Result{Err: err} }

func ErrorResult(err error) Result { return Result{Score: 0, Reason: err.Error()} }
