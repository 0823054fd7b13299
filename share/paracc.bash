# Completion for paracc. The options come from the program's own --help.
# In zsh: autoload -U bashcompinit && bashcompinit && source paracc.bash

_paracc() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local subcommands="cc c++ run check explain profile tune config" subcommand= choices= each
  # Bash makes a word of the = in --device=sim.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if ((COMP_CWORD > 1)) && [[ " $subcommands " == *" ${COMP_WORDS[1]} "* ]]; then
    subcommand=${COMP_WORDS[1]}
  fi

  case $before in
    --device)
      choices=$("${COMP_WORDS[0]}" $subcommand --help | grep -e '^  --device' | cut -d';' -f1 |
        grep -owE 'auto|gpu|sim|cpu|ref')
      ;;
    --target) choices="cuda cpu" ;;
    --arch) choices="sm_75 sm_80 sm_86 sm_89 sm_90" ;;
    --kernel)
      for each in "${COMP_WORDS[@]}"; do
        [[ $each == *.parac && -f $each ]] &&
          choices+=" $(sed -nE 's/^kernel +([A-Za-z0-9_]+).*/\1/p' <"$each")"
      done
      ;;
    config) choices="device arch compiler compile-flags link-flags include-flags makefile" ;;
  esac
  if [[ $word == -* ]]; then
    choices=$("${COMP_WORDS[0]}" $subcommand --help |
      sed -nE 's/^  (-h,)?(--?[A-Za-z][A-Za-z-]*).*/\2/p')
  elif ((COMP_CWORD == 1)); then
    choices=$subcommands
  fi
  # With none, the shell offers files.
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _paracc paracc
