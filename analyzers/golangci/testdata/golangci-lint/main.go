// This is golangci-lint with the evalvet plugin, as "golangci-lint custom" would
// build it, but without a clone from the network.
package main

import (
	"fmt"
	"os"

	"github.com/golangci/golangci-lint/v2/pkg/commands"

	_ "github.com/evalvet/evalvet/analyzers/golangci"
)

func main() {
	// Any other version becomes the salt of the cache, which then serves the
	// results of an older plugin. This one makes it hash the executable.
	if err := commands.Execute(commands.BuildInfo{Version: "(devel)"}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(3)
	}
}
