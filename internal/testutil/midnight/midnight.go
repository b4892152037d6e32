// Package midnight is for tests that count a log's files, as each day in UTC begins new ones.
package midnight

import "time"

// Avoid returns when at least two minutes of the day are left.
func Avoid() {
	const day = 24 * time.Hour
	if left := time.Until(time.Now().Truncate(day).Add(day)); left < 2*time.Minute {
		time.Sleep(left + time.Second) // A file's times lag behind the clock.
	}
}
