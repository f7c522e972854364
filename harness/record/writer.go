package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A Writer appends trials to a run. While it is open, no other can be opened on
// the same directory; the system releases the lock if the process exits.
type Writer struct {
	// Earlier is the run as it was before this Writer.
	Earlier *Run

	lock *flock.Flock

	mu       sync.Mutex
	log      *os.File
	lastSync time.Time
	err      error
}

// Create starts a run in dir, which must not contain one.
func Create(dir string, m Manifest) (*Writer, error) { return openWriter(dir, m, false) }

// Resume continues the run in dir, or starts one if there is none. It returns a
// [*Mismatch] unless m describes the run that is there.
func Resume(dir string, m Manifest) (*Writer, error) { return openWriter(dir, m, true) }

func openWriter(dir string, m Manifest, resume bool) (*Writer, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	w := &Writer{lock: flock.New(filepath.Join(dir, lockFile)), lastSync: time.Now()}
	if locked, err := w.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another process is writing to %s", dir)
	}
	if err := w.open(dir, m, resume); err != nil {
		return nil, errors.Join(err, w.lock.Unlock())
	}
	return w, nil
}

func (w *Writer) open(dir string, m Manifest, resume bool) (err error) {
	switch exists := containsRun(dir); {
	case exists && !resume:
		return fmt.Errorf("%s already contains a run, which is never overwritten: resume it, or choose another directory", dir)
	case !exists:
		m.FormatVersion, m.Started, m.Summary = FormatVersion, time.Now().UTC(), newSummarizer(&m).buildSummary()
		if err := writeManifest(dir, m); err != nil {
			return err
		}
	}
	w.Earlier, err = Open(dir)
	if err != nil {
		return err
	}
	if err := checkSameRun(w.Earlier.Manifest, m); err != nil {
		return fmt.Errorf("cannot resume %s: %w", dir, err)
	}
	if shard := w.Earlier.Plan.Shard; shard != m.Plan.Shard {
		return fmt.Errorf("cannot resume %s: it contains shard %s, not %s", dir, shard, m.Plan.Shard)
	}
	if source := w.Earlier.SourceStarted; !source.IsZero() && !source.Equal(m.SourceStarted) {
		return fmt.Errorf("cannot resume %s: it regrades another run, which started at %s", dir, source.Format(time.RFC3339))
	}
	if err := w.Earlier.repairLastLine(); err != nil {
		return err
	}
	w.log, err = os.OpenFile(w.Earlier.logPath(), os.O_WRONLY|os.O_APPEND, 0)
	return err
}

func containsRun(dir string) bool {
	_, manifestErr := os.Lstat(filepath.Join(dir, ManifestFile))
	_, logErr := os.Lstat(filepath.Join(dir, LogFile))
	return manifestErr == nil || logErr == nil
}

// repairLastLine makes the log end after its last complete trial, with a newline.
func (r *Run) repairLastLine() (err error) {
	log, err := os.OpenFile(r.logPath(), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	if err := log.Truncate(r.size); err != nil || r.size == 0 {
		return err
	}
	last := make([]byte, 1)
	if _, err := log.ReadAt(last, r.size-1); err != nil || last[0] == '\n' {
		return err
	}
	_, err = log.WriteAt([]byte("\n"), r.size)
	return err
}

// Append adds a trial to the log. It is safe for concurrent use. Once a write
// has failed, all later ones do, so that only the last line can be incomplete.
func (w *Writer) Append(t *Trial) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(t); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		_, w.err = w.log.Write(line.Bytes())
	}
	// A write survives the process's exit. Periodic syncs bound the loss from a power
	// failure.
	if w.err == nil && time.Since(w.lastSync) > time.Second {
		w.err, w.lastSync = w.log.Sync(), time.Now()
	}
	return w.err
}

// Close brings run.json up to date, releases the lock and returns the run.
func (w *Writer) Close() (run *Run, err error) {
	defer func() { err = errors.Join(err, w.lock.Unlock()) }()
	if err := errors.Join(w.log.Sync(), w.log.Close()); err != nil {
		return nil, err
	}
	run, err = Open(w.Earlier.Dir)
	if err != nil {
		return nil, err
	}
	return run, writeManifest(run.Dir, run.Manifest)
}
