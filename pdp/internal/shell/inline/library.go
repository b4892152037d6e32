package inline

import (
	"strings"

	"github.com/regent/regent/pdp/internal/shell/table"
)

// library is what is known of a language's functions. Names are dotted,
// whatever the language writes between their parts.
type library struct {
	functions map[string]function
	// constants are names that stand for a text, whether or not they are called.
	constants map[string]value
	// synonyms gives the name under which the tables know another.
	synonyms map[string]string
}

// function reports what a call runs, and returns what it gives.
type function func(e *evaluator, args arguments) value

var (
	homeText = value{kind: text, parts: parts{home}}
	homePath = value{kind: path, parts: parts{home}}
)

func program(name string) value { return value{kind: text, parts: literal(name)} }

// within qualifies a list of names.
func within(module, names string) string {
	return " " + module + "." + strings.Join(strings.Fields(names), " "+module+".") + " "
}

var libraries = map[Language]*library{
	Python: {
		functions: table.ByName(map[string]function{
			"os.system os.popen asyncio.create_subprocess_shell pty.spawn pexpect.run" +
				within("subprocess", "run call check_call check_output Popen getoutput getstatusoutput") +
				within("commands", "getoutput getstatusoutput"): runsFirst,
			"asyncio.create_subprocess_exec pexpect.spawn":                                                   runsAll,
			within("os", "execl execle execlp execlpe execv execve execvp execvpe posix_spawn posix_spawnp"): execs(0),
			within("os", "spawnl spawnle spawnlp spawnlpe spawnv spawnve spawnvp spawnvpe"):                  execs(1),

			"shutil.rmtree":          removesFirst(removeTree),
			"os.remove os.unlink":    removesFirst(removeFile),
			"os.rmdir os.removedirs": removesFirst(removeFolder),
			"os.chdir":               changesDir,

			"open io.open codecs.open gzip.open builtins.open":   opens,
			"fileinput.input linecache.getlines pandas.read_csv": readsFirst,
			"os.truncate": writesFirst,
			within("shutil", "copy copy2 copyfile copytree"): copies,
			"shutil.move os.rename os.replace":               moves,
			"print sys.stdout.write pprint.pprint":           prints,
			"dict json.dumps":                                givesEnvironment,

			"dotenv.dotenv_values": func(*evaluator, arguments) value { return value{kind: opaque, variable: "*"} },

			"__import__ importlib.import_module": imports,
			"getattr":                            getsMember,
			"os.getenv os.environ.get":           getsVariable,
			"os.path.expanduser":                 expandsHome("~"),
			"os.path.expandvars":                 expandsHome("$HOME"),
			"os.path.join":                       joinsPath(text),
			"pathlib.Path pathlib.PosixPath":     joinsPath(path),
			"shlex.split":                        splitsWords,

			"str sqlalchemy.text os.fspath os.path.abspath os.path.realpath os.path.normpath": givesText,
		}),
		constants: table.ByName(map[string]value{
			"os.environ.HOME": homeText, "pathlib.Path.home": homePath, "sys.executable": program("python3"),
		}),
		synonyms: map[string]string{"posix": "os", "Path": "pathlib.Path"},
	},
	Node: {
		functions: table.ByName(map[string]function{
			"execSync Bun.$ Bun.spawn Bun.spawnSync Deno.run shelljs.exec zx.$" +
				within("child_process", "exec execSync"): runsFirst,
			"spawnSync execFileSync Deno.Command execa.execa execa.execaSync" +
				within("child_process", "spawn spawnSync execFile execFileSync"): spawns,

			"Deno.remove Deno.removeSync" + within("fs", "rm rmSync unlink unlinkSync"):  removesFirst(removeFile),
			within("fs", "rmdir rmdirSync"):                                              removesFirst(removeFolder),
			"rimraf rimraf.sync rimraf.rimraf rimraf.rimrafSync fs.remove fs.removeSync": removesFirst(removeTree),
			"process.chdir Deno.chdir":                                                   changesDir,

			"readFileSync Bun.file" + within("fs", "readFile readFileSync createReadStream readJson readJsonSync") +
				within("Deno", "readFile readFileSync readTextFile readTextFileSync"): readsFirst,
			"writeFileSync Bun.write" + within("fs", "writeFile writeFileSync appendFile appendFileSync createWriteStream truncate truncateSync") +
				within("Deno", "writeFile writeFileSync writeTextFile writeTextFileSync"): writesFirst,
			within("fs", "open openSync"):                                 opens,
			within("fs", "copyFile copyFileSync cp cpSync copy copySync"): copies,
			within("fs", "rename renameSync move moveSync"):               moves,
			"console.log console.error process.stdout.write":              prints,
			"JSON.stringify": givesEnvironment,

			"require import process.getBuiltinModule": imports,
			"util.promisify":        givesFirst,
			"Deno.env.get":          getsVariable,
			"path.join":             joinsAll,
			"path.resolve":          joinsPath(text),
			"String path.normalize": givesText,
		}),
		constants: table.ByName(map[string]value{
			"os.homedir process.env.HOME Bun.env.HOME": homeText, "process.execPath": program("node"),
		}),
		synonyms: table.ByName(map[string]string{
			"fs/promises fs.promises fs.default fs-extra": "fs",
			"child_process.default":                       "child_process",
			"process.mainModule.require module.require":   "require",
			"bun": "Bun",
		}),
	},
	Perl: {
		functions: table.ByName(map[string]function{
			"system exec readpipe CORE.system CORE.exec": runsAll,
			"open CORE.open": opensPerlPipe,

			"unlink CORE.unlink": removesAll(removeFile),
			"rmdir":              removesFirst(removeFolder),
			"rmtree remove_tree File.Path.rmtree File.Path.remove_tree": removesAll(removeTree),
			"chdir": changesDir,

			"read_file slurp File.Slurp.read_file": readsFirst,
			"copy File.Copy.copy":                  copies,
			"rename move File.Copy.move":           moves,

			"glob":    expandsHome("~"),
			"sprintf": formats,
		}),
		constants: map[string]value{"$ENV.HOME": homeText},
	},
	Ruby: {
		functions: table.ByName(map[string]function{
			"system exec spawn PTY.spawn" + within("Kernel", "system exec spawn") + within("Process", "spawn exec") +
				within("Open3", "capture2 capture2e capture3 popen2 popen2e popen3"): runsAll,
			"IO.popen":                              runsFirst,
			"open Kernel.open IO.read IO.readlines": opensRubyPipe,

			"File.delete File.unlink" + within("FileUtils", "rm rm_f remove remove_file safe_unlink"): removesAll(removeFile),
			within("FileUtils", "rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure"):      removesFirst(removeTree),
			"Dir.rmdir Dir.delete Dir.unlink FileUtils.rmdir":                                         removesFirst(removeFolder),
			"Dir.chdir FileUtils.cd": changesDir,

			"puts":               prints,
			"File.open File.new": opens,
			"IO.binread IO.foreach YAML.load_file" + within("File", "read binread readlines foreach"): readsFirst,
			"File.write File.binwrite IO.write File.truncate":                                         writesFirst,
			within("FileUtils", "cp cp_r copy copy_file"):                                             copies,
			"File.rename FileUtils.mv FileUtils.move":                                                 moves,

			"ENV.fetch":                              getsVariable,
			"File.expand_path":                       expandsHome("~"),
			"File.join":                              joinsAll,
			"Pathname Pathname.new":                  joinsPath(path),
			"Shellwords.split Shellwords.shellsplit": splitsWords,
			"format sprintf":                         formats,
		}),
		constants: table.ByName(map[string]value{"Dir.home ENV.HOME": homeText}),
	},
	Awk: {
		functions: table.ByName(map[string]function{
			"system":  runsFirst,
			"sprintf": formats,
			// A condition is no part of the expression that follows it.
			"if while for": func(*evaluator, arguments) value { return value{} },
		}),
		constants: map[string]value{"ENVIRON.HOME": homeText},
	},
}
