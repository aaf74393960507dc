package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// startProgressBar shows a progress bar on standard error once a second has passed. Call setProgress with the
// amount completed, and stop at the end. setProgress is nil if standard error is not a terminal.
func startProgressBar(message string, total int) (setProgress func(int), stop func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	bar := progressbar.NewOptions(total,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(message), progressbar.OptionThrottle(100*time.Millisecond))
	showTime := time.Now().Add(time.Second)
	setProgress = func(completed int) {
		if time.Now().After(showTime) {
			// Reaching the total would end the bar while the last jobs are still being scheduled.
			_ = bar.Set(min(completed, total-1)) // a closed terminal must not stop the command
		}
	}
	return setProgress, func() { _ = bar.Clear() }
}
