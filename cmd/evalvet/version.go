package main

import (
	"context"
	"fmt"

	"github.com/evalvet/evalvet/internal/version"
)

func runVersion(_ context.Context, args []string) (exitCode, error) {
	if _, _, err := newFlagSet("evalvet version", "usage: evalvet version").parse(args); err != nil {
		return exitUnchecked, err
	}
	_, err := fmt.Println("evalvet", version.String())
	return exitClean, err
}
