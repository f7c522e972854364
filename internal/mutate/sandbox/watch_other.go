//go:build !linux

package sandbox

// Without inotify no change is known, so the whole copy is compared after each run.
type watcher struct{ root string }

func (*watcher) restart() bool                                     { return false }
func (*watcher) close()                                            {}
func (*watcher) add(string)                                        {}
func (*watcher) listChanged() (dirs map[string]bool, isKnown bool) { return nil, false }
func (*watcher) discardEvents()                                    {}

func watchOpens(files []string) func() (indexes []int, isKnown bool) {
	return func() ([]int, bool) { return nil, len(files) == 0 }
}
