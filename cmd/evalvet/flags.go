package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// flagSet is a command's flags. They may come before or after its operands.
type flagSet struct {
	*flag.FlagSet
	usage string
}

// newFlagSet takes the command as it is typed, and the text that -h prints above the flags.
func newFlagSet(name, usage string) flagSet {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flagSet{flags, usage}
}

// parse returns the operands and, separately, the arguments after "--".
func (f flagSet) parse(args []string) (operands, trailingArguments []string, err error) {
	if i := slices.Index(args, "--"); i >= 0 {
		args, trailingArguments = args[:i], args[i+1:]
	}
	for {
		if err := f.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Printf("%s\n\n", f.usage)
			f.SetOutput(os.Stdout)
			f.PrintDefaults()
			return nil, nil, err
		} else if err != nil {
			return nil, nil, fmt.Errorf("%w; see %s -h", err, f.Name())
		}
		if f.NArg() == 0 {
			return operands, trailingArguments, nil
		}
		operands, args = append(operands, f.Arg(0)), f.Args()[1:]
	}
}

// list defines a flag that may be repeated and takes names separated by commas.
func (f flagSet) list(name, usage string) *[]string {
	var values []string
	f.Func(name, usage, func(text string) error {
		values = append(values, strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })...)
		return nil
	})
	return &values
}
