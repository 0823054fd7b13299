" Schedule files, and the clauses of #pragma opi
if exists("b:current_syntax")
  finish
endif

syntax keyword opiKeyword opi kernel
syntax keyword opiClause team threads cluster sequential tile interchange collapse skew fuse
syntax keyword opiClause distribute unroll vectorize coarsen cache place specialize reduce
syntax keyword opiClause privatize when tune
syntax keyword opiChoice thread warp block blocks grid elastic iterations register shared
syntax keyword opiChoice global tree atomic ordered
syntax match opiNumber "\<\d\+\>"
syntax match opiPosition "@[0-9.]\+"
syntax region opiComment start="//" end="$" contains=@Spell
syntax region opiComment start="/\*" end="\*/" contains=@Spell

highlight default link opiKeyword Keyword
highlight default link opiClause Function
highlight default link opiChoice Constant
highlight default link opiNumber Number
highlight default link opiPosition Label
highlight default link opiComment Comment

let b:current_syntax = "opi"
