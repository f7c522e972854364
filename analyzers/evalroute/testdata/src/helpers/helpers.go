// Package helpers has no directives and imports none.
package helpers

func Second[T any](_, b T) T { return b }

func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type Box[T any] struct{ v T }

func NewBox[T any](v T) *Box[T] { return &Box[T]{v} }
func (b *Box[T]) Set(v T)       { b.v = v }
func (b *Box[T]) Get() T        { return b.v }

func Apply[T any](f func(T) T, v T) T { return f(v) }

func Each[T any](all []T, f func(T)) {
	for _, v := range all {
		f(v)
	}
}

func Pick(a, b string) string {
	if a != "" {
		return a
	}
	return b
}

type Settings struct{ Model, Label string }

func NewSettings(model string) *Settings { return &Settings{Model: model, Label: model} }

func Both[T any](all []T, short func(T), long func(int, T)) {
	for i, v := range all {
		short(v)
		long(i, v)
	}
}
