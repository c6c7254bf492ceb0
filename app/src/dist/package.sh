#!/bin/sh
# Run by "mvn package" in app/: package.sh VERSION CLASSPATH
# Leaves target/icefold-VERSION.tar.gz, and the same files in target/dist for ./icefold.
set -eu

name=icefold-$1
target=$PWD/target
dist=$target/dist

# Removed rather than overwritten, so that a running process keeps the jars that it has open.
rm -rf "$dist" "$target/dist.built" "$target/cache" "$target/stage"
mkdir -p "$dist/bin" "$dist/lib" "$target/stage"
cp src/dist/bin/icefold "$dist/bin"
chmod +x "$dist/bin/icefold"
cp ../LICENSE ../README.md ../CHANGELOG.md "$dist"
cp -R ../docs "$dist"
cp "$target/icefold-app-$1.jar" "$dist/lib"
echo "$2" | tr : '\n' | grep '\.jar$' | while IFS= read -r jar; do cp "$jar" "$dist/lib"; done

# These jars carry a native library for each of some twenty platforms. Linux and macOS on
# x86-64 and ARM64 stay; of the far larger RocksDB, only glibc Linux and ARM64 macOS.
for jar in "$dist"/lib/sqlite-jdbc-*.jar "$dist"/lib/zstd-jni-*.jar "$dist"/lib/snappy-java-*.jar \
  "$dist"/lib/rocksdbjni-*.jar; do
  mkdir "$target/stage/jar"
  (
    cd "$target/stage/jar"
    "$JAVA_HOME/bin/jar" xf "$jar"
    find . -type f | grep -E '\.(so|dll|dylib|jnilib|a)$' |
      grep -Eiv '/(linux[^/]*|mac|darwin)/(x86_64|amd64|aarch64)[^/]*/|-(linux64|linux-aarch64|osx-arm64)\.' |
      xargs rm
    "$JAVA_HOME/bin/jar" cfM "$jar" .
  )
  rm -r "$target/stage/jar"
done

# A short demo shows which classes icefold loads; the launcher makes its archive from that list.
if [ "${ICEFOLD_CDS:-auto}" != off ]; then
  if (
    cd "$target/stage"
    export ICEFOLD_CDS=off
    JAVA_OPTS=-XX:DumpLoadedClassList=help.classes "$dist/bin/icefold" --help &&
      JAVA_OPTS="-XX:DumpLoadedClassList=demo.classes -XX:TieredStopAtLevel=1" \
        "$dist/bin/icefold" demo --seconds 2
  ) >"$target/training.log" 2>&1; then
    # Ids and constant-pool lines would tie the list to this version of Java.
    sed -e 's/ id: .*//' -e '/^#/d' -e '/^@cp/d' "$target"/stage/*.classes |
      awk '!seen[$0]++' >"$dist/lib/classes.txt"
    JAVA_OPTS='' ICEFOLD_CDS=wait ICEFOLD_CACHE=$target/cache "$dist/bin/icefold" --version >/dev/null
  else
    echo "The training run failed, so icefold will start more slowly. See $target/training.log." >&2
  fi
fi

mv "$dist" "$target/stage/$name"
tar -czf "$target/$name.tar.gz" -C "$target/stage" "$name"
mv "$target/stage/$name" "$dist"
rm -r "$target/stage"
touch "$target/dist.built"
