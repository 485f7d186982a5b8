{
  "targets": [
    {
      "target_name": "primes",
      "product_name": "primes-<(node_module_version)",
      "product_dir": "../binaries",
      "sources": ["primes.c"],
      # In a package of your own: require('actx').includeDir
      "include_dirs": ["<!(node -p \"require('../..').includeDir\")"],
      "defines": ["NAPI_VERSION=9"],
      "cflags": ["-std=c11", "-Wall", "-Werror"],
    },
  ],
}
