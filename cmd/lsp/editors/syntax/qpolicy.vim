" Syntax of qpolicy's .qp files.
if exists("b:current_syntax")
  finish
endif

syntax iskeyword @,48-57,_,-,:,%,+,/,@-@
syntax sync minlines=500

" A declaration's keyword is one only outside every block: inside, nodes and qos are keys.
syntax keyword qpolicyDeclaration cluster nodes mom host queue route reservation qos user group account allocation node_sets preemption fairshare priority test template constants inventory variant torque maui slurm nextgroup=qpolicyName skipwhite
syntax match qpolicyName /\%(\k\|\.\)\+/ contained
syntax keyword qpolicyExtends extends nextgroup=qpolicyName skipwhite
syntax region qpolicyBlock start=/{/ end=/}/ contains=@qpolicyItem transparent fold
syntax cluster qpolicyItem contains=qpolicyBlock,qpolicyHeading,qpolicyKey,qpolicyConstant,qpolicyNumber,qpolicyReference,qpolicyString,qpolicyComment

syntax keyword qpolicyConstant true false none unlimited mon tue wed thu fri sat sun contained
syntax match qpolicyNumber /\<[+-]\=\d\+\%(\%(:\d\d\)\+\|[dhms]\%(\d\+[hms]\)*\|\%([KMGTP]i\)\=B\|\%(\.\d\+\)\=%\=\)\>/ contained
syntax match qpolicyHeading /\<\k\+\ze\%(\s\+[^ {}=,#]\+\)\=\s*{/ contained
syntax match qpolicyKey /\<\%(\k\|\.\)\+\ze\s*=/ contained
syntax match qpolicyReference /\$\a\w*/
syntax region qpolicyString start=/"/ end=/"\|$/ contains=qpolicyEscape
syntax match qpolicyEscape /\\\(["\\]\|x\x\x\)/ contained
syntax match qpolicyComment /#.*/ contains=@Spell

highlight default link qpolicyDeclaration Keyword
highlight default link qpolicyExtends Keyword
highlight default link qpolicyName Function
highlight default link qpolicyHeading Type
highlight default link qpolicyKey Identifier
highlight default link qpolicyConstant Constant
highlight default link qpolicyReference Macro
highlight default link qpolicyNumber Number
highlight default link qpolicyString String
highlight default link qpolicyEscape SpecialChar
highlight default link qpolicyComment Comment

let b:current_syntax = "qpolicy"
