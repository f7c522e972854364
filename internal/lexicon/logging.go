package lexicon

import (
	"slices"
	"strings"
)

var (
	// LogSeverities are the levels of a leveled logger.
	LogSeverities = Table{"trace", "debug", "info", "notice", "warn", "warning", "error"}
	// UnambiguousLogLevels never name a function that writes a program's output or reports a test failure, as "print" and "error" can.
	UnambiguousLogLevels = Table{"trace", "debug", "info", "notice", "warn", "warning", "log", "verbose"}

	logLevels = LogSeverities.With("log", "verbose", "print", "msg", "send")
	// logSuffixes follow the level in the name of a logging function, as in Infof and InfoContext.
	logSuffixes = Table{"", "f", "ln", "w", "s", "context", "ctx", "attrs"}
	// loggingPackages are import paths, and cover their subdirectories and major versions.
	loggingPackages = Table{
		"log", "golang.org/x/exp/slog", "go.uber.org/zap", "github.com/sirupsen/logrus", "github.com/rs/zerolog", "k8s.io/klog",
		"github.com/golang/glog", "github.com/go-logr/logr", "github.com/hashicorp/go-hclog", "github.com/go-kit/log", "github.com/go-kit/kit/log",
		"github.com/apex/log", "github.com/charmbracelet/log", "charm.land/log", "github.com/inconshreveable/log15", "github.com/phuslu/log",
	}
	loggerNouns = Table{"log", "logger", "logging"}
)

// FindLogLevel returns the lower-case level in the name of a logging function, such as "debug" for Debugf, or "".
func FindLogLevel(functionName string) string {
	for _, level := range logLevels {
		if len(functionName) >= len(level) && strings.EqualFold(functionName[:len(level)], level) && logSuffixes.Contains(strings.ToLower(functionName[len(level):])) {
			return level
		}
	}
	return ""
}

// IsLoggingPackage reports whether importPath belongs to a well-known logging library.
func IsLoggingPackage(importPath string) bool {
	return slices.ContainsFunc(loggingPackages, func(root string) bool {
		rest, found := strings.CutPrefix(importPath, root)
		return found && (rest == "" || rest[0] == '/')
	})
}

// IsLoggerName reports whether name, of a type or a package, denotes a logger.
func IsLoggerName(name string) bool { return loggerNouns.MatchesLastWord(name) }
