package run

import (
	"testing"

	"example.test/runner/route"
)

func TestSubjectFollowsTheConfig(t *testing.T) {
	if got := New(Config{Backend: "gateway"}).Route(); got != (route.Gateway{}) {
		t.Errorf("the subject calls %T", got)
	}
}

func TestJudgeStaysOffTheGateway(t *testing.T) {
	if got := New(Config{Backend: "gateway"}).Judge().Route; got != (route.Vendor{}) {
		t.Errorf("the judge calls %T", got)
	}
}

func TestUserHasTurns(t *testing.T) {
	if New(Config{}).User().MaxTurns == 0 {
		t.Error("the simulated user may not speak")
	}
}

func TestUserStaysOffTheGateway(t *testing.T) {
	if got := New(Config{Backend: "gateway"}).User().Route; got != (route.Vendor{}) {
		t.Errorf("the simulated user calls %T", got)
	}
}
