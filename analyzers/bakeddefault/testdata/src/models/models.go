package models

const Default = "large"

type Settings struct{ Model string }

func (s Settings) EffectiveModel() string {
	if s.Model != "" {
		return s.Model
	}
	return Default
}

func (s *Settings) ApplyDefaults() {
	if s.Model == "" {
		s.Model = Default
	}
}
