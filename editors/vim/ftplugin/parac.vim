if exists("b:did_ftplugin")
  finish
endif
let b:did_ftplugin = 1

setlocal cindent commentstring=//\ %s
let b:undo_ftplugin = "setlocal cindent< commentstring<"
