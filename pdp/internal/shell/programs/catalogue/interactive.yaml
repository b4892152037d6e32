# How programs read the terminal that they run in. The first reader that fits counts.

shared/interactive:
  readers:
    - name: python
      kind: code
      language: python
      starts:
        bpython ptpython pdb ipdb ipython3: ""
        python: manage.py|./manage.py shell|shell_plus !-c, -m=pdb|ipdb|asyncio|code|IPython
        django-admin flask: shell !-c
        jupyter: console
      quit: '^((sys\.)?exit|quit)(\(\d*\))?$'
      escapes: {'^\s*(?:\w+\s*=\s*)?(?:!!?|%(?:sx|system)\s)(.*)': $1, '^\s*%((?:rm|cat|cp|mv)\s.*)': $1}
    - name: node
      kind: code
      language: node
      starts: {bun: repl}
      quit: '^(\.exit|process\.exit\(\d*\);?)$'
      escapes: {'^\s*\.save\s+(.+)': tee $1, '^\s*\.load\s+(.+)': cat $1}
    - name: ruby
      kind: code
      language: ruby
      starts: {irb pry: "", rails hanami: console|c}
      quit: '^(exit|quit)!?(\(\d*\))?$'
      escapes: {'^\.([a-z]+\s.*)': $1}
    - {name: perl, kind: code, language: perl}
    - name: debugger
      kind: code
      language: python
      starts: {gdb lldb: "!--batch|-batch|--version"}
      quit: '^(q|quit|exit)$'
      escapes: {'^\s*(?:!|(?:platform\s+)?shell\s)(.*)': $1}
    - name: sql
      kind: queries
      starts:
        psql pgcli: "!-c !-f !-l !-V|--version|--help"
        mysql mariadb mycli: "!-e !-V|--version|--help"
        sqlite3 sqlite duckdb litecli: $ !-version|-help, * $
        sqlcmd: "!-Q !-i"
        cqlsh usql mysqlsh trino presto beeline spark-sql: "!-c|-e !-f"
        cockroach: sql !-e
        clickhouse-client snowsql: "!-q"
        rails: dbconsole|db
        python: manage.py|./manage.py dbshell
        heroku: pg:psql
      quit: '(?i)^(\\q(uit)?|\.(q|quit|exit)|exit|quit);?$'
      ends: '(?i);|\\(g|watch|crosstab)|^\s*(go|/)\s*$'
      escapes:
        '\\!(.*)': $1
        '\\\w+\s[^`]*`([^`]*)`': $1
        '(?:\\[ogw]\w*|^\s*\.(?:once|output|read|import))\s+[''"]?\|(.*?)[''"]?$': $1
        '(?i)^\s*(?:\.sh\w*|\.sy\w*|system|pager|\\P|:?!!)\s+(.*?);?$': $1
        '(?i)\b(?:to|from)\s+program\s+''([^'']*)''': $1
        '^\s*(?:\\[ogw]|\\out|\\write|\.once|\.output|\.save|\.backup|tee)\s+([^|\s;]+)': tee $1
        '(?i)(?:^\s*(?:\\ir?|\.read|\.import)\s+|\b(?:readfile|load_file)\s*\(\s*'')([^|\s;'']+)': cat $1
    - name: redis
      kind: queries
      starts: {redis-cli valkey-cli keydb-cli: $ !--version|--help|--scan}
      quit: '(?i)^(exit|quit)$'
    - name: mongo
      kind: queries
      starts: {mongosh mongo: "!--eval !-f !--version"}
      quit: '^\.?(exit|quit)(\(\))?;?$'

    - name: vi
      kind: editor
      starts: {vi vim nvim view vimdiff ex: "!--version|--help"}
      quit: &vi-quit '^:(w?q(a|all|uit)?|xa?|cq)!?$'
      keys: '^Z[ZQ]$'
      escapes: &vi-escapes
        '^\w{0,4}:[\s%.,$\d''<>]*(?:sil\w*!?\s*|r\w*\s*|w\w*\s+)?!(.*)': $1
        '^\w{0,4}:\s*ter\w*\s+(?:\+\+\w+\s+)*(.*)': $1
        '^\w{0,4}:.*\bsystem(?:list)?\([''"](.*?)[''"][,)]': $1
        '^\w{0,4}:\s*exe\w*\s+[''"]!(.*)[''"]': $1
        '^!!(.*)': $1
        '^:[%\d,$]*(?:wq?|write|x|sav\w*)!?\s+(?:>>\s*)?([^!\s].*)': tee $1
        '^:\d*(?:e|edit|r|read|v?sp\w*|vs|tabe\w*|view)!?\s+([^!\s].*)': cat $1
    - {name: nano, kind: editor, starts: {nano pico: "!--version|--help"}, keys: '\x18$'}
    - {name: emacs, kind: editor, starts: {emacs mg: "!--version|--batch", micro hx joe: ""}, keys: '(\x18\x03|\x11)$'}
    # These start the user's editor, which may be any.
    - name: editor
      kind: editor
      starts:
        git: commit !-m|-F|-C|--no-edit|--fixup, commit|config|tag|revert -e|--edit, rebase -i|--interactive|--continue,
          merge|revert !--no-edit|--abort|--ff-only !-m, tag -a !-m
        crontab: -e
        kubectl systemctl: edit
      quit: *vi-quit
      keys: '^Z[ZQ]$|\x18$'
      escapes: *vi-escapes
    - name: pager
      kind: pager
      starts:
        less more most zless zmore man info bat batcat pydoc pydoc3 perldoc: "!--version|--help"
        git: log|diff|show|blame|reflog|shortlog|grep|help|range-diff !-P, branch|tag $ !-P, stash list|show !-P, config -l|--list !-P
        journalctl: "!--no-pager !-f"
        systemctl: status|show|cat|list-* !--no-pager, $ !--no-pager
      keys: '^([ \d]*|[ jkbfG]{2,})[qQ]$'
      quit: '^:q$'
      escapes: {'^(?:!|\|.)(.*)': $1, '^:e\s+(.+)': cat $1}
    - name: screen
      kind: pager
      starts: {top: "!-b", htop btop atop glances ncdu tig lazygit lazydocker k9s ranger mc watch: ""}
      keys: '^[qQ]$|\x03$'
    - name: menu
      kind: menu
      starts:
        npm pnpm yarn bun: create|init !-y|--yes, upgrade-interactive
        npx pnpx bunx: create-*|@*/create*|sv|nuxi|shadcn*|degit, * init|create|new|add
        ng vue nest expo rails poetry: new|create|init|add
        gh glab: auth login, pr|mr|issue|repo|release create|merge|edit|fork
        firebase amplify vercel netlify wrangler fly flyctl eb sam gcloud: init|login|link|launch|configure
        fzf gum dialog whiptail yo cookiecutter copier cz alsamixer nmtui raspi-config dpkg-reconfigure: ""
        make: menuconfig|nconfig
        git: add|checkout|reset|restore|stash -p|--patch, add -i|--interactive

    - {name: key, kind: key, starts: {read: -n|-N|-d|-k}}
    - {name: line, kind: line, starts: {read: "", head: $}}
    - name: text
      kind: text
      starts: {cat tac nl wc sort uniq tail base64 md5sum sha256sum bc dc: "$, -", tee tr mapfile readarray: "", grep egrep sed awk: "* $ !-r|-R"}
    - name: quiet
      kind: quiet
      starts:
        ? ls pwd cd pushd popd dirs echo printf true false test [ cat head tail wc sort uniq cut grep egrep rg find tree stat file du df
          diff mkdir rmdir touch chmod ln date whoami id uname hostname which type ps kill env printenv clear history jobs export
          declare local readonly unset set shopt alias unalias trap umask basename dirname realpath readlink exit logout
        : ""
        rm cp mv: "!-i|-I|--interactive"
        git: status|add|commit|log|diff|show|branch|checkout|switch|restore|init|stash|tag|mv|rm|rev-parse|config, $
