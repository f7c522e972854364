package main

import (
	"context"
	"errors"
	"fmt"
	"go/doc/comment"
	"os"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/rule"
)

func runExplain(_ context.Context, args []string) (exitCode, error) {
	flags := newFlagSet("evalvet explain", "usage: evalvet explain [RULE]\n\nSays what a rule reports and why, or lists the rules.")
	operands, _, err := flags.parse(args)
	if err != nil {
		return exitUnchecked, err
	}
	rules := analyzers.Registry().DefaultRules()
	switch len(operands) {
	case 0:
		for _, r := range rules {
			fmt.Printf("%-16s %s\n", r.Name(), diagnostic.Synopsis(r.Analyzer.Doc))
		}
		return exitClean, nil
	case 1:
		r, err := rule.Find(rules, rule.ID(operands[0]))
		if err == nil {
			_, err = os.Stdout.Write(new(comment.Printer).Text(r.ParseManual()))
		}
		return exitClean, err
	}
	return exitUnchecked, errors.New("explain takes one rule")
}
