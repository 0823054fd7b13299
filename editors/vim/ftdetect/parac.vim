autocmd BufNewFile,BufRead *.parac setfiletype parac
autocmd BufNewFile,BufRead *.opi setfiletype opi
