package sandbox

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

func (s *Sandbox) homeDir() string { return filepath.Join(s.buildDir(), "home") }

// buildEnviron returns the environment of tests, with the paths of the build copy.
func (s *Sandbox) buildEnviron() []string {
	var env []string
	for _, variable := range s.config.Environ {
		name, value, _ := strings.Cut(variable, "=")
		// The XDG variables would lead back into the user's home directory.
		if !s.withholdCredential(name, value) && !strings.HasPrefix(name, "XDG_") {
			env = append(env, name+"="+s.redirectPaths(value))
		}
	}
	home, tempDir := s.homeDir(), s.TempPath()
	env = append(env, "HOME="+home, "TMPDIR="+tempDir, "GOTMPDIR=")
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+home, "TMP="+tempDir, "TEMP="+tempDir,
			"APPDATA="+filepath.Join(home, "AppData", "Roaming"), "LOCALAPPDATA="+filepath.Join(home, "AppData", "Local"))
	}
	for _, name := range slices.Sorted(maps.Keys(s.config.PinnedEnv)) {
		env = append(env, name+"="+s.config.PinnedEnv[name])
	}
	return env
}

// redirectPaths rewrites each whole path in text that is under a root to its path in the build copy.
func (s *Sandbox) redirectPaths(text string) string {
	for _, root := range s.config.Roots {
		if strings.Contains(text, root) {
			pattern := regexp.MustCompile(`(^|[\s:;="'])` + regexp.QuoteMeta(root) + `($|[\s:;"'/\\])`)
			text = pattern.ReplaceAllString(text, "${1}"+strings.ReplaceAll(s.BuildPath(root), "$", "$$")+"${2}")
		}
	}
	return text
}

// initHomeDirectory copies the user's git config, which tests that commit need, and keeps the go
// command from starting a telemetry process.
func (s *Sandbox) initHomeDirectory() error {
	configDir := cmp.Or(map[string]string{"darwin": "Library/Application Support", "windows": "AppData/Roaming"}[runtime.GOOS], ".config")
	err := writeFile(filepath.Join(s.homeDir(), configDir, "go", "telemetry", "mode"), "off")
	userHome, homeErr := os.UserHomeDir()
	if homeErr != nil {
		return err
	}
	for _, name := range []string{".gitconfig", ".config/git/config"} {
		if content, readErr := os.ReadFile(filepath.Join(userHome, name)); readErr == nil {
			err = errors.Join(err, writeFile(filepath.Join(s.homeDir(), name), gitAuthHeader.ReplaceAllString(string(content), "")))
		}
	}
	return err
}
