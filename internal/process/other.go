//go:build !linux

package process

import "time"

// A Ruleset cannot be created outside Linux.
type Ruleset struct{}

// ProbeConfinement reports no support outside Linux.
func ProbeConfinement() Support { return Support{} }

// CanGuardMetadata returns false outside Linux.
func CanGuardMetadata() bool { return false }

// NewRuleset returns [ErrConfinementUnavailable] outside Linux.
func NewRuleset(Policy) (*Ruleset, error) { return nil, ErrConfinementUnavailable }

// Close does nothing outside Linux.
func (*Ruleset) Close() error { return nil }

// KillDaemonsIn does nothing outside Linux.
func KillDaemonsIn(...string) {}

func readCPUTime(int) time.Duration { return 0 }
