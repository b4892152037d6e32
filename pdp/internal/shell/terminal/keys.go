package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/regent/regent/pdp/internal/shell/table"
)

const csi = "\x1b["

// namedKeys has what each key sends, by its names in tmux, ht, X11 and the DOM,
// in lower case. An underscore may be a dash, or left out.
var namedKeys = byName(map[string]string{
	"enter return ret kp_enter numpad_enter": "\r",
	"line_feed newline":                      "\n",
	"space spacebar kp_space":                " ",
	"tab kp_tab":                             "\t",
	"btab back_tab iso_left_tab":             csi + "Z",
	"escape esc":                             "\x1b",
	"back_space bspace":                      "\x7f",
	"up up_arrow arrow_up kp_up":             csi + "A",
	"down down_arrow arrow_down kp_down":     csi + "B",
	"right right_arrow arrow_right kp_right": csi + "C",
	"left left_arrow arrow_left kp_left":     csi + "D",
	"home kp_home":                           csi + "H",
	"end kp_end":                             csi + "F",
	"insert ins ic kp_insert":                csi + "2~",
	"delete del dc kp_delete":                csi + "3~",
	"page_up pgup ppage prior kp_prior":      csi + "5~",
	"page_down pgdn npage kp_next":           csi + "6~",

	"f1": csi + "P", "f2": csi + "Q", "f3": csi + "R", "f4": csi + "S",
	"f5": csi + "15~", "f6": csi + "17~", "f7": csi + "18~", "f8": csi + "19~",
	"f9": csi + "20~", "f10": csi + "21~", "f11": csi + "23~", "f12": csi + "24~",

	// These change what later keys type. The codes are kitty's.
	"caps_lock":                           csi + "57358u",
	"shift_l shift_r":                     csi + "57441u",
	"ctrl control_l control_r":            csi + "57442u",
	"alt alt_l alt_r":                     csi + "57443u",
	"super_l super_r multi_key xf86paste": csi + "57444u",
})

// keysyms has X11's names for punctuation, which VNC servers take. They are
// matched exactly.
var keysyms = map[string]string{
	"exclam": "!", "quotedbl": `"`, "numbersign": "#", "dollar": "$", "percent": "%", "ampersand": "&",
	"apostrophe": "'", "parenleft": "(", "parenright": ")", "asterisk": "*", "plus": "+", "comma": ",",
	"minus": "-", "period": ".", "slash": "/", "colon": ":", "semicolon": ";", "less": "<", "equal": "=",
	"greater": ">", "question": "?", "at": "@", "bracketleft": "[", "backslash": `\`, "bracketright": "]",
	"asciicircum": "^", "underscore": "_", "grave": "`", "braceleft": "{", "bar": "|", "braceright": "}",
	"asciitilde": "~", "KP_Subtract": "-", "KP_Add": "+", "KP_Multiply": "*", "KP_Divide": "/",
}

// The modifiers, as the bits that xterm gives them.
const (
	shift = 1 << iota
	alt
	ctrl
	super
)

var modifiers = byName(map[string]int{
	"s shift shift_l shift_r":                shift,
	"m a alt alt_l alt_r meta option":        alt,
	"c ctrl ctl control control_l control_r": ctrl,
	"super super_l cmd command win":          super,
})

// byName is [table.ByName], and takes each name without its underscores too.
func byName[T any](lists map[string]T) map[string]T {
	out := map[string]T{}
	for name, value := range table.ByName(lists) {
		out[name], out[strings.ReplaceAll(name, "_", "")] = value, value
	}
	return out
}

// fold gives a name the spelling of the tables.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "_")) }

// maxName is longer than any key's name with all its modifiers.
const maxName = 48

// keyNamed returns what the key with this name sends, if any server has one.
func keyNamed(name string) (sent string, ok bool) {
	if len(name) < 2 || len(name) > maxName {
		return "", false
	}
	if sent, ok = plainKey(name); ok {
		return sent, true
	}
	held, base := cutModifiers(name)
	if held == 0 {
		return "", false
	}
	if utf8.RuneCountInString(base) == 1 {
		return chord(held, base), true
	}
	if sent, ok = plainKey(base); ok {
		return chord(held, sent), true
	}
	return "", false
}

func plainKey(name string) (sent string, ok bool) {
	if sent, ok = keysyms[name]; !ok {
		sent, ok = namedKeys[fold(name)]
	}
	return sent, ok
}

// cutModifiers reads the prefixes of C-M-x, ^x, ctrl+alt+x and CTRL_X.
func cutModifiers(name string) (held int, base string) {
	if rest, ok := strings.CutPrefix(name, "^"); ok {
		return ctrl, rest
	}
	for {
		end := strings.IndexAny(name, "+-")
		if end < 0 {
			end = strings.IndexByte(name, '_')
		}
		if end < 1 || end == len(name)-1 {
			return held, name
		}
		prefix := strings.TrimSpace(name[:end])
		modifier := modifiers[fold(prefix)]
		// One letter is a modifier only before a dash, and a-z is a range.
		if modifier == 0 || len(prefix) == 1 && (name[end] != '-' || prefix == "a") {
			return held, name
		}
		held, name = held|modifier, strings.TrimSpace(name[end+1:])
	}
}

// chord returns what a key sends while modifiers are held. Where terminals
// differ, it is an escape sequence that stands for that chord alone.
func chord(held int, key string) string {
	upper := strings.ToUpper(key)
	letter := len(key) == 1 && 'A' <= upper[0] && upper[0] <= 'Z'
	switch {
	case held == ctrl && (letter || len(key) == 1 && strings.ContainsAny(key, `@[\]^_`)):
		return string(rune(upper[0] - '@'))
	case held == shift && letter:
		return upper
	case held == alt && letter && upper != "O":
		return "\x1b" + key
	case key == "\r" || key == "\n":
		return "\x1b" + key // most terminals enter the line all the same
	case strings.HasPrefix(key, csi):
		number, final := key[len(csi):len(key)-1], key[len(key)-1:]
		return fmt.Sprintf("%s%s;%d%s", csi, cmp.Or(number, "1"), held+1, final)
	}
	r, _ := utf8.DecodeRuneInString(key)
	return fmt.Sprintf("%s%d;%du", csi, r, held+1)
}

// sameKey reports whether sent is key, in either of a terminal's cursor modes.
func sameKey(sent, key string) bool {
	rest, ok := strings.CutPrefix(sent, "\x1bO")
	return sent == key || ok && csi+rest == key
}

var certainNames = table.Set("Enter Space Tab Escape Up Down Left Right Home End PageUp PageDown")

// isCertain reports whether a key's name is one that both ht and tmux know, and
// so is not also tried as text.
func isCertain(name string) bool {
	return certainNames[name] || len(name) == 2 && name[0] == '^' || len(name) == 3 && strings.HasPrefix(name, "C-")
}
