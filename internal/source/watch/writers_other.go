//go:build !linux

package watch

func writersOf(string) writerState { return unknown }

func listenForWriters(snapshot) {}
