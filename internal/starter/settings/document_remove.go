package settings

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// item is a member or an element, which starts at its name if it has one.
type item struct {
	name  string
	start int
	value *hujson.Value
}

func itemsOf(container *hujson.Value) (items []item) {
	if container == nil {
		return nil
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i, m := range c.Members {
			items = append(items, item{m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, &c.Members[i].Value})
		}
	case *hujson.Array:
		for i, e := range c.Elements {
			items = append(items, item{"", e.StartOffset, &c.Elements[i]})
		}
	}
	return items
}

// comma returns where the comma after an item is, if it has one.
func (i item) comma() int { return i.value.EndOffset + len(i.value.AfterExtra) }

func parentOf(pointer string) string { return pointer[:strings.LastIndex(pointer, "/")] }

// remove takes out the member or element at a pointer. It is the inverse of [document.add].
func (d *document) remove(pointer string) error {
	items, value := itemsOf(d.find(parentOf(pointer))), d.find(pointer)
	i := slices.IndexFunc(items, func(it item) bool { return it.value.StartOffset == value.StartOffset })
	start, end := items[i].start, value.EndOffset
	hasComma := i < len(items)-1 || value.AfterExtra != nil
	if hasComma {
		end = items[i].comma() + 1
	}
	rest := bytes.TrimLeft(d.text[end:], " \t")
	switch head := bytes.TrimRight(d.text[:start], " \t"); {
	case rest[0] == '\r' || rest[0] == '\n':
		start = len(bytes.TrimSuffix(bytes.TrimSuffix(head, []byte("\n")), []byte("\r")))
	case hasComma:
		end = len(d.text) - len(rest)
	default:
		start = len(head)
	}
	kept := ""
	if !hasComma && i > 0 {
		comma := items[i-1].comma()
		start, kept = comma, string(d.text[comma+1:start])
	}
	if err := d.splice(start, end, kept); err != nil {
		return err
	}
	return d.closeUp(d.find(parentOf(pointer)))
}

// closeUp takes back the line break before the end of a container that is empty,
// or whose first item is on the line that opens it.
func (d *document) closeUp(container *hujson.Value) error {
	closing := container.EndOffset - 1
	first, last := container.StartOffset+1, container.StartOffset+1
	if items := itemsOf(container); len(items) > 0 {
		first, last = items[0].start, items[len(items)-1].value.EndOffset
	}
	space := d.text[last:closing]
	if bytes.ContainsRune(d.text[container.StartOffset:first], '\n') || !bytes.ContainsRune(space, '\n') || len(bytes.TrimSpace(space)) > 0 {
		return nil
	}
	return d.splice(last, closing, "")
}

// isBare reports whether the container at a pointer holds no item and no comment.
func (d *document) isBare(pointer string) bool {
	v := d.find(pointer)
	return len(bytes.TrimSpace(d.text[v.StartOffset+1:v.EndOffset-1])) == 0
}
