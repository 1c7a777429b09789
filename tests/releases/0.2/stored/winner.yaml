# Exported by `tcosim export`.
# Checksum, by which tcosim notices edits: a607d51794928157b02ffb7039cdfe9f
version: 1
name: l40s
base: l40s
