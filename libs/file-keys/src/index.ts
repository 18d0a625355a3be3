// How the keys of a YAML file are declared, read and checked.
export * from './addresses';
export * from './choice';
export * from './collections';
export * from './kind';
export * from './nearest';
export * from './place';
export * from './scalars';
export * from './section';
export * from './times';
export * from './variables';
export * from './web';
