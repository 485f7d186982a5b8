'use strict';
// The program that start-up times are taken with.
