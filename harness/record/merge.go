package record

import (
	"errors"
	"fmt"
	"time"

	"github.com/evalvet/evalvet/internal/shard"
)

// Merge joins the finished shards of one run into a new run in dir. It refuses
// a shard that is missing, repeated, unfinished or from another run.
func Merge(dir string, shardDirs ...string) (*Run, error) {
	shards, err := openShards(shardDirs)
	if err != nil {
		return nil, err
	}
	manifest := shards[0].Manifest
	manifest.Plan.Shard, manifest.Plan.Trials, manifest.SourceStarted = Whole(), manifest.Plan.TotalTrials, time.Time{}
	w, err := Create(dir, manifest)
	if err != nil {
		return nil, err
	}
	copyErr := w.copyAll(shards)
	merged, err := w.Close()
	if err := errors.Join(copyErr, err); err != nil {
		return nil, err
	}
	return merged, nil
}

func (w *Writer) copyAll(runs []*Run) error {
	for _, run := range runs {
		for trial, err := range run.readLines() {
			if err == nil {
				err = w.Append(trial)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// openShards returns the shards in their order.
func openShards(dirs []string) ([]*Run, error) {
	var parts []shard.Part[*Run]
	for _, dir := range dirs {
		run, err := Open(dir)
		if err != nil {
			return nil, err
		}
		parts = append(parts, shard.Part[*Run]{Shard: shard.Shard(run.Plan.Shard), Path: dir, Value: run})
		first := parts[0].Value
		if err := checkSameRun(first.Manifest, run.Manifest); err != nil {
			return nil, fmt.Errorf("%s and %s are not shards of one run: %w", first.Dir, dir, err)
		}
		if !run.Complete {
			return nil, fmt.Errorf("shard %s in %s is unfinished, with %d of %d trials: resume it first", run.Plan.Shard, dir, run.Counts.Total(), run.Plan.Trials)
		}
	}
	return shard.Order(parts)
}
