/**
 * Each asks `skerry __complete WORD…`, which answers with a candidate on each line and its description after a
 * tab, or with FILES. No candidate is evaluated.
 */
export const FILES = ":files";

const bash = `_skerry() {
  local words line typed=\${COMP_LINE:0:COMP_POINT}
  read -ra words <<<"$typed"
  [[ $typed == *[[:space:]] ]] && words+=("")
  # Bash replaces only what follows the last = or : of the word.
  local current=\${words[\${#words[@]}-1]}
  local kept=\${current%"\${current##*[=:]}"}
  COMPREPLY=()
  while IFS=$'\\t' read -r line _; do
    if [[ $line == ${FILES} ]]; then compopt -o default 2>/dev/null; else COMPREPLY+=("\${line#"$kept"}"); fi
  done < <("\${words[0]}" __complete "\${words[@]:1}" 2>/dev/null)
  if [[ \${COMPREPLY[0]-} == */ ]]; then compopt -o nospace 2>/dev/null; fi
  return 0
}
complete -F _skerry skerry`;

const zsh = `#compdef skerry
_skerry() {
  local -a lines described
  local line
  lines=(\${(f)"$("\${words[1]}" __complete "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $lines[1] == ${FILES} ]]; then compset -P '--*='; _files; return; fi
  for line in $lines; do described+=("\${\${line//:/\\\\:}/$'\\t'/:}"); done
  if [[ $lines[1] == */ ]]; then _describe skerry described -S ''; else _describe skerry described; fi
}
if [[ $funcstack[1] == _skerry ]]; then _skerry "$@"; else compdef _skerry skerry; fi`;

const fish = `function __skerry_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l lines ($words[1] __complete $words[2..-1] "$current" 2>/dev/null)
    if test "$lines[1]" = ${FILES}
        __fish_complete_path "$current"
    else
        string join \\n -- $lines
    end
end
complete -c skerry -f -a '(__skerry_complete)'`;

export const SCRIPTS = { bash, zsh, fish };
