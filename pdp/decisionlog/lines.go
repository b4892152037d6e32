package decisionlog

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

const blockSize = 64 << 10

// forward yields the whole lines of a file from an offset on, and returns the
// offset after the last of them. A line is valid only during its yield. A file
// that retention has removed meanwhile is empty.
func forward(path string, offset int64, yield func(line []byte) bool) (int64, error) {
	in, err := os.Open(path)
	if err != nil {
		return offset, unlessGone(err)
	}
	defer in.Close()
	for block := make([]byte, blockSize); ; {
		n, err := in.ReadAt(block, offset)
		whole := block[:bytes.LastIndexByte(block[:n], '\n')+1]
		for line := range bytes.Lines(whole) {
			if offset += int64(len(line)); !yield(line) {
				return offset, nil
			}
		}
		switch {
		case errors.Is(err, io.EOF):
			return offset, nil
		case err != nil:
			return offset, err
		case len(whole) == 0:
			block = make([]byte, 2*len(block))
		}
	}
}

// backward yields the lines of a file, last first.
func backward(path string, yield func(line []byte) bool) error {
	in, err := os.Open(path)
	if err != nil {
		return unlessGone(err)
	}
	defer in.Close()
	end, err := in.Seek(0, io.SeekEnd)
	for block := make([]byte, blockSize); err == nil && end > 0; {
		start := max(0, end-int64(len(block)))
		rest := block[:end-start]
		if _, err = in.ReadAt(rest, start); err != nil {
			break
		}
		before := end
		for len(rest) > 0 {
			cut := bytes.LastIndexByte(rest[:len(rest)-1], '\n') + 1
			if cut == 0 && start > 0 {
				break // The line begins in an earlier block.
			}
			if !yield(rest[cut:]) {
				return nil
			}
			rest, end = rest[:cut], start+int64(cut)
		}
		if end == before {
			block = make([]byte, 2*len(block))
		}
	}
	return err
}

// unlessGone also lets pass a file that is another user's, which [Folder.Forbidden] lists.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
