package guard

import "context"

// RunInterruptible returns the result of check, or the cause of ctx as soon as ctx is done. A guard writes
// nothing, so its goroutine can be abandoned, and its loops need not poll ctx.
func RunInterruptible(ctx context.Context, check func() (Result, error)) (Result, error) {
	var result Result
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = check()
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return Result{}, context.Cause(ctx)
}
