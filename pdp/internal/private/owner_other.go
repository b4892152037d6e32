//go:build !unix

package private

import "os"

// handOver has nothing to do where a new file takes its folder's access rules.
func handOver(*os.Root, string) {}
