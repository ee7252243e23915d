# Reads results.tsv for tables.awk and chart.awk: cell[line, column name], and speed[title, client] in
# MB per CPU second for each client that was not skipped.
BEGIN { FS = "\t" }

NR == 1 {
    split($0, column_names)
    next
}

{
    lines++
    for (i = 1; i <= NF; i++)
        cell[lines, column_names[i]] = $i
    cpu_ms = cell[lines, "cpu_ms"]
    if (cell[lines, "skipped"] == "")
        speed[cell[lines, "title"], cell[lines, "client"]] = cell[lines, "bytes"] / 1000 / (cpu_ms > 0 ? cpu_ms : 1)
}
