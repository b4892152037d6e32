//go:build !unix

package cli

import "os"

func linkRequests() <-chan os.Signal { return nil }

func anotherLink() string { return "For another link, start the console again." }
