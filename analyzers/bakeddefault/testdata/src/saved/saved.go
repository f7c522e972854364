package saved

import (
	"cmp"
	"encoding/json"
	"io"

	"models"
)

type Experiment struct {
	JudgeModel    string
	Route         *string
	Workers       int
	ResolvedModel string
}

func (e Experiment) MarshalJSON() ([]byte, error) {
	type plain Experiment
	p := plain(e)
	if p.JudgeModel == "" {
		p.JudgeModel = models.Default // want `MarshalJSON saves a default in place of an unset JudgeModel`
	}
	if p.Workers == 0 {
		p.Workers = 4
	}
	p.ResolvedModel = cmp.Or(e.JudgeModel, models.Default)
	return json.Marshal(p)
}

type file struct {
	Model string `json:"model"`
	Judge string `json:"judge"`
}

func Save(e *Experiment, w io.Writer) error { return emit(w, e.toFile()) }

func emit(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) }

func (e *Experiment) toFile() file {
	model := e.JudgeModel
	if model == "" {
		model = models.Default // want `Save saves a default in place of an unset Model`
	}
	return file{
		Model: model,
		Judge: orDefault(e.JudgeModel, "pinned"), // want `unset Judge`
	}
}

func orDefault[T comparable](value, fallback T) T {
	var zero T
	if value == zero {
		return fallback
	}
	return value
}

type Suite struct{ Tasks []task }

type task struct{ Provider *string }

func (s *Suite) fillIn() {
	for i := range s.Tasks {
		if s.Tasks[i].Provider == nil {
			s.Tasks[i].Provider = new(string) // want `writeSuite saves a default in place of an unset Provider`
		}
	}
}

func writeSuite(s *Suite) ([]byte, error) {
	s.fillIn()
	return json.Marshal(s)
}

func saveSettings(s models.Settings) ([]byte, error) {
	s.ApplyDefaults() // want `unset Settings.Model`
	return json.Marshal(s)
}

type Profile struct{ settings models.Settings }

func (p Profile) MarshalYAML() (any, error) {
	return map[string]any{
		"model": p.settings.EffectiveModel(), // want `unset model`
	}, nil
}

type store struct{ settings models.Settings }

func (s *store) Persist() error {
	s.settings.Model = cmp.Or(s.settings.Model, models.Default) // want `Persist saves a default`
	return s.flush()
}

func (s *store) flush() error { return emit(io.Discard, s.settings) }

type Study struct{ Route string }

func (s Study) withDefaults() Study {
	if s.Route == "" {
		s.Route = "direct" // want `Dump saves a default in place of an unset Route`
	}
	return s
}

func (s Study) Dump() ([]byte, error) { return json.Marshal(s.withDefaults()) }

// What follows is right.

func load(data []byte) (e Experiment, err error) {
	err = json.Unmarshal(data, &e)
	e.JudgeModel = cmp.Or(e.JudgeModel, models.Default)
	return e, err
}

type chatRequest struct{ Model string }

func encodeRequest(e Experiment) ([]byte, error) {
	return json.Marshal(chatRequest{Model: cmp.Or(e.JudgeModel, models.Default)})
}

type Result struct{ JudgeModel string }

func (e Experiment) Write(w io.Writer) error {
	return emit(w, Result{JudgeModel: cmp.Or(e.JudgeModel, models.Default)})
}

func storeThenRun(s *models.Settings, w io.Writer) {
	emit(w, s)
	s.ApplyDefaults()
}
