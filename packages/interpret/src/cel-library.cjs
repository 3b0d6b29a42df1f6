// The CEL library takes 16 MiB and a fifth of a second to load, and most hubs have no use for it.
// `require` can put that off until the first expression, without making every caller asynchronous.
exports.loadLibrary = () => ({ ...require("@bufbuild/cel"), ...require("@bufbuild/cel/ext") });
