// This file is CommonJS, because every export of the library's ES wrapper is `undefined` in Bun.

import library = require('mongodb-connection-string-url');
import ConnectionString = library.ConnectionString;

export = ConnectionString;
