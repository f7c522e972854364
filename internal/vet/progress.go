package vet

import (
	"fmt"
	"sync/atomic"
)

// Progress counts the packages of a run. It is safe to read during the run.
type Progress struct{ listedCount, analyzedCount atomic.Int64 }

func (p *Progress) String() string {
	analyzedCount, listedCount := p.analyzedCount.Load(), p.listedCount.Load()
	if listedCount == 0 {
		return "evalvet: listing packages and downloading modules"
	}
	return fmt.Sprintf("evalvet: analyzed %d of %d packages", analyzedCount, listedCount)
}
