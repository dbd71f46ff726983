format: 2
id: bash
aliases: [sh, shell]
display: Bash
program: /usr/bin/bash
package: bash
on_request: true
version: ["{program}", --version]
source: main.sh
extensions: [.sh, .bash]

apis:
  sandboxfusion: {names: [bash], aliases: [sh, shell]}
  judge0: {names: [46], title: Bash, source: script.sh}
  piston: {names: [bash], aliases: [sh]}

compile:
  command: ["{program}", -n, -O, extglob, main.sh]

run:
  command: ["{program}", main.sh]
  syscalls: [program]
  mounts:
    - "{program}"
    - /bin/{bash,sh}
    - /usr/bin/{sh,awk,bc,dc,cmp,diff,find,grep,egrep,rev,sed,xargs}
    - /usr/bin/{base64,basename,cat,chmod,comm,cp,cut,date,dirname,echo,env,expand,expr,factor,false,fmt,fold,head,join}
    - /usr/bin/{ln,ls,md5sum,mkdir,mktemp,mv,nl,od,paste,printf,pwd,realpath,rm,rmdir,seq,sha1sum,sha256sum,shuf,sleep}
    - /usr/bin/{sort,split,stat,tac,tail,tee,test,timeout,touch,tr,true,tsort,uniq,wc,yes}
    - /usr/lib/locale/C.utf8
    - /dev/{zero,random,urandom}

refused_allocation:
  exit_code: 2
  lines: ["*alloc: cannot allocate *"]

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    read -r a b
    echo "$((a + b))" | sort
