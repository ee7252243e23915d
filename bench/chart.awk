# Prints an SVG bar chart of the clients named in `clients`, grouped by shape. Use after results.awk.
BEGIN {
    WIDTH = 860; BARS_LEFT = 120; LONGEST_BAR = 520; BAR_HEIGHT = 15; GROUP_GAP = 12; TOP = 40
    split("#0b5cad #6aa9e0 #e69f00 #009e73 #8c8c8c", palette, " ")
    for (i = split(clients, names, " "); i > 0; i--)
        colour[names[i]] = palette[i]
}

# A load of a few rows has no rate worth a bar.
function charted_speed(line,    key) {
    key = cell[line, "title"] SUBSEP cell[line, "client"]
    return (cell[line, "client"] in colour) && (key in speed) && speed[key] >= 1 ? speed[key] : 0
}

function text(x, y, attributes, words) {
    return sprintf("<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y + BAR_HEIGHT - 4, attributes, words)
}

function bar(line, y,    size) {
    size = LONGEST_BAR * charted_speed(line) / fastest
    return sprintf("<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n",
                   BARS_LEFT, y, size, BAR_HEIGHT - 2, colour[cell[line, "client"]]) \
           text(BARS_LEFT + size + 6, y, "",
                sprintf("<tspan font-weight=\"bold\">%.0f</tspan> %s", charted_speed(line), cell[line, "label"]))
}

END {
    for (line = 1; line <= lines; line++)
        if (charted_speed(line) > fastest)
            fastest = charted_speed(line)

    y = TOP - GROUP_GAP
    for (line = 1; line <= lines; line++) {
        if (!charted_speed(line))
            continue
        if (cell[line, "title"] != title) {
            title = cell[line, "title"]
            y += GROUP_GAP
            body = body text(BARS_LEFT - 8, y, " text-anchor=\"end\" font-weight=\"bold\"", title)
        }
        body = body bar(line, y)
        y += BAR_HEIGHT
    }

    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\"" \
           " font-size=\"11\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n", WIDTH, y + GROUP_GAP
    printf "%s", text(BARS_LEFT, 12, " font-size=\"14\"", "MB per client CPU second (more is better)")
    print body "</svg>"
}
