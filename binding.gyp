{
  "variables": {
    # CI sets this to 1. A newer compiler's new warning must not stop a user's install.
    "werror%": 0,
  },
  "targets": [
    {
      "target_name": "actx",
      "product_name": "actx-<(node_module_version)",
      # From the build folder. An absolute path would break the link command if it had a space.
      "product_dir": "../binaries",
      "sources": [
        "<!@(node -p \"fs.readdirSync('src', { recursive: true }).filter((f) => /[.]cc?$/.test(f)).map((f) => 'src/' + f).join(' ')\")",
      ],
      "include_dirs": [
        "src",
        "<!(node -p \"require('node-addon-api').include_dir\")",
        # Builds of Node with a shared libuv keep uv.h here.
        "<(node_root_dir)/include",
      ],
      "defines": ["NAPI_VERSION=9", "NODE_ADDON_API_DISABLE_CPP_EXCEPTIONS", "_GNU_SOURCE"],
      "cflags": ["-fvisibility=hidden", "-Wall", "-Wextra"],
      "cflags_c": ["-std=c11", "-Wshadow"],
      # Process-wide tables and threads must outlive a worker that was the addon's only user.
      "ldflags": ["-Wl,-z,nodelete"],
      "conditions": [["werror==1", {"cflags": ["-Werror"]}]],
    },
  ],
}
