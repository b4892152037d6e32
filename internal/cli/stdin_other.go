//go:build !unix

package cli

import "io"

func pollable(in io.Reader) (polled io.Reader, restore func()) { return in, func() {} }
