package place

import "strings"

// splitHome cuts a marked path after the home folder that it is in, if any.
func splitHome(marked string) (home, rest string) {
	if rest, ok := strings.CutPrefix(marked, "/root"); ok && (rest == "" || rest[0] == '/') {
		return "/root", rest
	}
	name, ok := strings.CutPrefix(marked, "/home/")
	if !ok {
		if name, ok = strings.CutPrefix(withoutDrive(marked), "/Users/"); !ok {
			return "", marked
		}
	}
	end := len(marked) - len(name)
	if strings.HasPrefix(name, markBelow) {
		return marked[:end-1], marked[end-1:]
	}
	if slash := strings.IndexByte(name, '/'); slash >= 0 {
		return marked[:end+slash], name[slash:]
	}
	return marked, ""
}

// withoutDrive drops a Windows drive, as Git Bash, WSL or Cygwin names it.
func withoutDrive(marked string) string {
	for _, mounts := range [...]string{"/", "/mnt/", "/cygdrive/"} {
		if rest, ok := strings.CutPrefix(marked, mounts); ok && len(rest) > 1 && isLetter(rest[0]) && rest[1] == '/' {
			return rest[1:]
		}
	}
	return marked
}

// withoutDriveLetter writes C:\a as Git Bash does: /c/a.
func withoutDriveLetter(text string) string {
	if !isLetter(text[0]) || text[2] != '/' && text[2] != '\\' {
		return text
	}
	return "/" + strings.ToLower(text[:1]) + strings.ReplaceAll(text[2:], `\`, "/")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
