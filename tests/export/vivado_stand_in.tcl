# Runs the packaging script with Vivado's commands replaced by one that prints them. This shows that the script is
# Tcl and names the right files and buses, and nothing of what Vivado makes of it.
proc unknown {args} { puts $args }
proc add_files {option files} {
    foreach file $files { puts "source [file tail $file] [file isfile $file]" }
}
source out/export/package_ip.tcl
