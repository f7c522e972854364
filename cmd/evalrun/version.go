package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/evalvet/evalvet/internal/version"
)

func setUpVersion(*flag.FlagSet) action {
	return func(context.Context, []string) (exitCode, error) {
		_, err := fmt.Println("evalrun", version.String())
		return exitPassed, err
	}
}
