// Dist builds the release archives and their checksums. "make dist" runs it at the checkout's root.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	out := flag.String("out", "dist", "the `directory` to write to")
	platforms := flag.String("platforms", "", "GOOS/GOARCH pairs, separated by spaces")
	commands := flag.String("commands", "", "directories of cmd, separated by spaces")
	flag.Parse()
	if err := release(*out, strings.Fields(*platforms), strings.Fields(*commands)); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func release(out string, platforms, commands []string) error {
	if len(platforms) == 0 || len(commands) == 0 {
		return errors.New("name at least one platform and one command")
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		name, content, err := build(platform, commands)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), content, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(content), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums, 0o644)
}

// build returns one platform's archive.
func build(platform string, commands []string) (name string, content []byte, err error) {
	goos, goarch, ok := strings.Cut(platform, "/")
	if !ok {
		return "", nil, errors.New("a platform is written GOOS/GOARCH, such as linux/amd64")
	}
	dir, err := os.MkdirTemp("", "evalvet-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir)

	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir+string(filepath.Separator))
	for _, command := range commands {
		cmd.Args = append(cmd.Args, "./cmd/"+command)
	}
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return "", nil, err
	}
	members, err := membersOf(dir)
	if err != nil {
		return "", nil, err
	}
	name = "evalvet_" + goos + "_" + goarch
	if goos == "windows" {
		content, err = zipOf(members)
		return name + ".zip", content, err
	}
	content, err = tarballOf(members)
	return name + ".tar.gz", content, err
}
