package inferredlib

type run struct{ judgeModel string }

func Start(name string) { _ = run{judgeModel: name} }

type Config struct{ Model string }

type ScorerConfig struct{ Model string }

type Report struct{ JudgeModel string }

func grade(cfg Config, own ScorerConfig) (string, Report) {
	gradingModel := cfg.Model // want `cfg.Model → gradingModel`
	judgeModel := own.Model
	return gradingModel + judgeModel, Report{JudgeModel: cfg.Model}
}
