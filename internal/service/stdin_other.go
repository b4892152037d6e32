//go:build !unix

package service

import "io"

func Pollable(in io.Reader) (polled io.Reader, restore func()) { return in, func() {} }
