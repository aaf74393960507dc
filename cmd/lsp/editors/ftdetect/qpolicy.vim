" These override the guesses cfg and conf, and keep conf's colours for the native files.
autocmd BufRead,BufNewFile *.qp set filetype=qpolicy
autocmd BufRead,BufNewFile *maui.cfg set filetype=mauicfg syntax=conf
autocmd BufRead,BufNewFile *.qmgr set filetype=qmgr syntax=conf
autocmd BufRead,BufNewFile nodes,*.nodes set filetype=pbsnodes syntax=conf
autocmd BufRead,BufNewFile slurm.conf,slurmdbd.conf,gres.conf,cgroup.conf,topology.conf,sacctmgr.dump,*/slurm/*.conf set filetype=slurmconf syntax=conf
