package source

import (
	"bytes"
	"fmt"
)

// CheckValues fails if JSON text has more values and keys than a limit. It is far
// quicker than reading the text, which need not be valid.
func CheckValues(text []byte, limit int) error {
	if len(text) <= limit {
		return nil
	}
	count := 1
	for i := 0; i < len(text) && count <= limit; i++ {
		switch text[i] {
		case ',', ':':
			count++
		case '[', '{':
			if !bytes.HasPrefix(text[i+1:], []byte{text[i] + ']' - '['}) { // It is not empty.
				count++
			}
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
	}
	if count > limit {
		return fmt.Errorf("the JSON has more than the limit of %d values and keys", limit)
	}
	return nil
}
