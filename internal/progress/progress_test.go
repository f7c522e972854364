package progress_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/internal/progress"
)

func TestLogGetsALineAfterTheDelayAndThenEvery15Seconds(t *testing.T) {
	for duration, expectedLineCount := range map[time.Duration]int{time.Second: 0, 4 * time.Second: 1, 35 * time.Second: 3} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			stop := progress.Show(&log, 3*time.Second, func() string { return "working" })
			time.Sleep(duration)
			stop()
			assert.Equal(t, strings.Repeat("working\n", expectedLineCount), log.String())
		})
	}
}
