#!/usr/bin/env node
import module from 'node:module';
import { main } from './main.ts';

// Node 22 and later can keep what they compiled for the next run.
(module as { enableCompileCache?(): void }).enableCompileCache?.();

void main();
